# Copy this file to moot.yml in the folder where you run Moot, or name it in MOOT_CONFIG.
# Every section is optional. docs/configuration.md lists the keys.

personas:
  legal:
    name: Legal
    icon: bookmark_tabs
    lens: You look at what our contracts and the GDPR require, and what a breach would cost.
    briefing: |
      Customer data stays in the EU.
      Enterprise contracts promise 30 days' notice of a new subprocessor.
  intern:
    icon: seedling
    lens: You look at what a newcomer would find hard to learn, and ask what others take for granted.
    provider: ollama
  # An entry for a built-in persona changes only what it gives.
  skeptic:
    icon: owl

providers:
  ollama:
    base_url: http://localhost:11434/v1
    model: qwen3:8b
    context_tokens: 16384
    max_concurrent: 2

defaults:
  rounds: 2
  round_timeout: 3m

channels:
  launch:
    context: We are twelve people who sell a billing API. We release on Tuesdays.
    defaults:
      panelists: [product, operator, legal]
      options: [ship, hold]
      wait: 10m

keep_transcripts_days: 365

limits:
  run_tokens: 200k
  run_usd: 2.50
  day_usd: 25
