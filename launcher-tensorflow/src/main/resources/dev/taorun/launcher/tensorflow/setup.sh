# Runs on every node, just before the command. TensorflowLauncher.java sets the first port.

# shellcheck disable=SC2168 # The wrapper runs this inside a function.
local _taorun_host _taorun_previous='' _taorun_offset=0 _taorun_workers=''
while read -r _taorun_host; do
  # Ranks that share a host need a port each.
  if [[ $_taorun_host == "$_taorun_previous" ]]; then ((_taorun_offset += 1)); else _taorun_offset=0; fi
  _taorun_previous=$_taorun_host
  [[ $_taorun_host == *:* ]] && _taorun_host=[$_taorun_host]
  _taorun_workers+="${_taorun_workers:+, }\"$_taorun_host:$((_taorun_port + _taorun_offset))\""
done <"$TAORUN_ADDRESSES"
export TF_CONFIG="{\"cluster\": {\"worker\": [$_taorun_workers]}, \"task\": {\"type\": \"worker\", \"index\": $TAORUN_RANK}}"
