# Copy this to .github/workflows/, and go-no-go.sh to ci/.
name: Release
on:
  push:
    tags: ["v*"]

jobs:
  go-no-go:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Test
        shell: bash
        run: make test 2>&1 | tee report.txt
      - name: Install Moot
        # MOOT_SOURCE is your copy of Moot: a wheel's URL, or git+https://…
        run: pipx install "$MOOT_SOURCE"
        env:
          MOOT_SOURCE: ${{ vars.MOOT_SOURCE }}
      - name: Ask the release manager
        run: ci/go-no-go.sh "$GITHUB_REF_NAME" report.txt
        env:
          MOOT_URL: ${{ vars.MOOT_URL }}
          MOOT_API_TOKEN: ${{ secrets.MOOT_API_TOKEN }}
          RELEASE_CHANNEL: releases
          RELEASE_DECIDER: U012AB3CD

  publish:
    needs: go-no-go
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: make publish
