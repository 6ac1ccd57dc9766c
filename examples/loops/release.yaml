# A release go/no-go. The panel argues, a person signs off on "go", and a webhook starts the deploy.
# Change the URL and the approver's member id, and put DEPLOY_SECRET in .env.
apiVersion: agh.loop/v1
kind: Loop
meta:
  name: release
  description: Decide whether a version goes out, and deploy it once a person approves.

inputs:
  version: { type: string, required: true, description: "The version to release, such as 2.10" }
  channel: { type: string, default: releases }
  notes: { type: string, description: "What changed, and what was tested" }
  canary_percent: { type: integer, default: 10 }

contract:
  goal: "Decide whether {{ .inputs.version }} is released."
  definition_of_done: The deploy has started with a person's approval, or the release is called off.

graph:
  nodes:
    - id: ask
      class: action
      kind: agh__network_send
      params:
        channel: "{{ .inputs.channel }}"
        panelists: [operator, security, product]
        body:
          text: "Should we release {{ .inputs.version }} today? {{ .inputs.notes }}"
      harvest: { kind: channel_result, window: 30m, content_rule: json }
      produces:
        type: object
        required: [decision]
        properties:
          decision: { enum: [go, no-go] }
          rationale: { type: string }

    - id: route
      class: control
      kind: branch
      condition: nodes.ask.output.decision == 'go'

    - id: sign_off
      class: control
      kind: gate
      criteria:
        - id: release_manager
          type: human
          prompt: "Deploy {{ .inputs.version }} to {{ .inputs.canary_percent }}% of traffic?"
          approvers: [U012AB3CD]
          window: 4h

    - id: deploy
      class: action
      kind: webhook
      params:
        url: https://deploy.example.com/hooks/release
        secret_env: DEPLOY_SECRET
        body:
          version: "{{ .inputs.version }}"
          canary_percent: "{{ .inputs.canary_percent }}"
          rationale: "{{ .nodes.ask.output.rationale }}"
          approved_by: "{{ .nodes.sign_off.output.approved_by }}"

    - id: next_steps
      class: action
      kind: run-agent
      params:
        agent: operator
        prompt: >
          The release of {{ .inputs.version }} is off: {{ .nodes.ask.output.rationale }}
          List what has to be true before we ask again.

  edges:
    - { from: ask, to: route }
    - { from: route, to: sign_off, when: true }
    - { from: sign_off, to: deploy }
    - { from: route, to: next_steps, when: false }

start: [{ kind: manual }, { kind: cli }, { kind: http }]
