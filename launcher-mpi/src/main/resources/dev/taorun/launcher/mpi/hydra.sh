# Usage: HOST WORD...
# The remote shell for MPICH, whose users expect every process to get mpiexec's variables. It sends
# all but those that describe a node. MpiLauncher.java sets rank_variable.

exports=
for name in $(compgen -e); do
  case $name in
    "$rank_variable" | TAORUN_* | HOSTNAME | *_VISIBLE_DEVICES | PWD | OLDPWD | SHLVL | _) ;;
    *) printf -v exports '%sexport %s=%q; ' "$exports" "$name" "${!name}" ;;
  esac
done
exec "${0%/*}/bin/taorun-relay" "$1" "$exports" "${@:2}"
