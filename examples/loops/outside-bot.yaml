# A decision taken by another Slack app, here one that watches a canary. There is no panel.
# The app sees the question's `moot_request` metadata, and replies in the thread:
#   RESULT: {"decision": "roll-back", "error_rate": 0.07}
apiVersion: agh.loop/v1
kind: Loop
meta:
  name: outside-bot
  description: Ask the monitoring bot about a canary, and draft the incident note if it says to roll back.

concurrency: queue

inputs:
  service: { type: string, required: true }
  bot: { type: string, required: true, description: "The monitoring app's bot id, such as B012AB3CD" }
  channel: { type: string, default: deploys }

graph:
  nodes:
    - id: ask
      class: action
      kind: agh__network_send
      params:
        channel: "{{ .inputs.channel }}"
        panelists: []
        body:
          text: "Is the canary of {{ .inputs.service }} healthy?"
      harvest:
        kind: channel_result
        window: 10m
        responder: "{{ .inputs.bot }}"
        content_rule: json
      produces:
        type: object
        required: [decision, error_rate]
        properties:
          decision: { enum: [promote, roll-back] }
          error_rate: { type: number, minimum: 0, maximum: 1 }

    - id: unhealthy
      class: control
      kind: branch
      condition: nodes.ask.output.decision == 'roll-back'

    - id: incident_note
      class: action
      kind: run-agent
      params:
        agent: operator
        prompt: >
          The canary of {{ .inputs.service }} has an error rate of {{ .nodes.ask.output.error_rate }}
          and must be rolled back. Draft a three-line incident note.

  edges:
    - { from: ask, to: unhealthy }
    - { from: unhealthy, to: incident_note }

start: [{ kind: manual }, { kind: cli }, { kind: http }]
