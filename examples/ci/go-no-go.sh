#!/bin/sh
# Asks one person in Slack whether a release may ship, and fails unless they say so in time.
#
#   go-no-go.sh VERSION TEST_REPORT
#
# Needs MOOT_URL, MOOT_API_TOKEN, RELEASE_CHANNEL and RELEASE_DECIDER (a Slack member id).
# Exits 0 on ship, 3 on any other decision, 1 on silence or a failure, and 2 on bad input.
# A job that is interrupted stops its debate, so that nobody decides on a release that is gone.
set -eu

exec moot discussion start \
    --topic "Release ${1:?Give the version}: ship or hold?" \
    --attach "${2:?Give the test report}" \
    --options ship,hold \
    --channel "${RELEASE_CHANNEL:?}" \
    --decider "${RELEASE_DECIDER:?}" \
    --wait "${RELEASE_WAIT:-30m}" \
    --cancel-on-interrupt \
    --expect ship
