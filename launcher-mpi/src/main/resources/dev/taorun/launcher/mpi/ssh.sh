# Stands in for ssh, which Horovod, DeepSpeed and pdsh call by that name. It relays to the job's own
# hosts, for which ssh's options mean nothing, and hands every other call to the real ssh.

given=("$@") host=''
# Options may stand on both sides of the host.
while (($# > 0)); do
  if [[ $1 =~ ^-[1246AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$ ]]; then
    shift
  elif [[ $1 != -* ]]; then
    [[ $host ]] && break
    host=${1##*@}
  fi
  shift
done

while read -r address <&3; do
  [[ $address == "$host" ]] && exec "${0%/*}/taorun-relay" "$host" "${@:-exec /bin/bash}" 3<&-
done 3<"$TAORUN_ADDRESSES"

while IFS= read -r real <&3; do
  [[ $real -ef $0 ]] || exec "$real" "${given[@]}" 3<&-
done 3< <(type -ap ssh)
echo "taorun: '$host' is not in the job's hostfile, and the image has no ssh" >&2
exit 255
