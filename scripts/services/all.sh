#!/usr/bin/env bash
# Starts or stops every server that the tests can use.
#   all.sh [start | stop]
# CARREL_TEST_LIGHT_SERVERS=1 tunes both for a short run of small tests. Do not take benchmarks with it.
set -euo pipefail
started=()
for service in opensearch s3; do
  bash "$(dirname "$0")/$service.sh" "${1:-start}" &
  started+=($!)
done
for pid in "${started[@]}"; do wait "$pid"; done
