#!/usr/bin/env bash
# Starts or stops a real single-node OpenSearch for tests, on loopback only.
#   opensearch.sh start | stop        (on Linux, with micromamba and Java 17 or newer)
# Endpoint http://127.0.0.1:9200, no authentication. OPENSEARCH_HEAP sets the heap (default 1g).
set -euo pipefail
dir=${OPENSEARCH_DIR:-${TMPDIR:-/tmp}/test-opensearch}
port=${OPENSEARCH_PORT:-9200}
heap=${OPENSEARCH_HEAP:-1g}
home=$dir/env/libexec/opensearch
java_options="-Xms$heap -Xmx$heap"
data=$dir/data
in_memory=/dev/shm/test-opensearch-$port
if [[ -n ${CARREL_TEST_LIGHT_SERVERS:-} ]]; then
  # In a short run, Java's optimising compiler takes more of the processor than it saves.
  java_options+=" -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
  # Each index that is made or deleted syncs many files, one after another.
  if (($(df -k --output=avail /dev/shm | tail -1) > 8 << 20)); then data=$in_memory; fi
fi

answers() { curl -sf -o /dev/null --noproxy '*' "http://127.0.0.1:$port/_cluster/health?wait_for_status=yellow"; }

stop() {
  if [[ -f $dir/pid ]] && pid=$(cat "$dir/pid") && grep -qsF "$dir" "/proc/$pid/cmdline"; then
    kill -9 "$pid"
  fi
  rm -rf "${dir:?}"/{pid,data} "$in_memory"
}

# conda-forge's package asks for its own openjdk, which is not offered for every processor.
# Installing it by its address leaves that out; 2.19 runs on the system's Java 17.
install() {
  for tool in micromamba java; do
    command -v "$tool" >/dev/null || { echo "OpenSearch needs $tool on the PATH" >&2; exit 1; }
  done
  url=$(micromamba search -c conda-forge opensearch=2.19.1 --json |
    node -p 'JSON.parse(require("fs").readFileSync(0)).result.pkgs[0].url')
  micromamba create -y -q --always-copy -p "$dir/env" "$url"
  mkdir -p "$home/plugins"
}

start() {
  answers && return
  mkdir -p "$dir"
  [[ -d $home ]] || install
  stop
  as=()
  if ((EUID == 0)); then # OpenSearch refuses to run as root
    chown -R nobody "$dir"
    as=(runuser -u nobody --)
  fi
  java_home=$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")
  setsid -f "${as[@]}" env OPENSEARCH_JAVA_HOME="$java_home" OPENSEARCH_JAVA_OPTS="$java_options" \
    "$home/bin/opensearch" -p "$dir/pid" -Epath.data="$data" -Ediscovery.type=single-node \
    -Enetwork.host=127.0.0.1 -Ehttp.port="$port" -Ehttp.max_content_length=10mb \
    -Ecluster.routing.allocation.disk.threshold_enabled=false >"$dir/log" 2>&1 </dev/null
  for _ in $(seq 120); do answers && return; sleep 1; done
  echo "OpenSearch did not start: see $dir/log" >&2
  exit 1
}

case ${1:-} in
  start) start ;;
  stop) stop ;;
  *) echo "usage: opensearch.sh start | stop" >&2; exit 2 ;;
esac
