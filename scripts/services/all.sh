#!/usr/bin/env bash
# Starts or stops every server that the tests can use.
#   all.sh [start | stop]
set -euo pipefail
for service in opensearch s3; do
  bash "$(dirname "$0")/$service.sh" "${1:-start}"
done
