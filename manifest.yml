# Paste this at https://api.slack.com/apps > Create New App > From a manifest.
display_information:
  name: Moot
  description: A panel debates your question, people join in, and the decision is kept.
  background_color: '#2b3a67'
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Moot
    always_online: true
  shortcuts:
    - name: Debate this
      type: message
      callback_id: debate_this
      description: Have the panel debate this message in its thread
    - name: Record decision
      type: message
      callback_id: record_decision
      description: Draft a record of what this thread decided
  slash_commands:
    - command: /debate
      description: Have a panel debate a question
      usage_hint: Should we ship on Friday? [--options ship,hold] [--wait 10m]
      should_escape: true
    - command: /moot
      description: Ask or record decisions, and set up standups
      usage_hint: ask QUESTION | record DECISION | standup | away | list | help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - canvases:read
      - files:write
      - channels:history
      - channels:join
      - channels:read
      - chat:write
      - chat:write.customize
      - commands
      - files:read
      - groups:history
      - groups:read
      - im:history
      - im:read
      - im:write
      - usergroups:read
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - channel_archive
      - channel_left
      - group_archive
      - group_left
      - file_deleted
      - message.channels
      - message.groups
      - message.im
      - team_join
      - user_change
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
