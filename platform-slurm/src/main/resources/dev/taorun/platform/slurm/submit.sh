# Hands a job whose folder exists to Slurm. SlurmPlan.java sets job, id, repeatable, image, flags and
# conversion. It goes on if the connection breaks.

# The controller stores the environment of sbatch, and accounting may keep it for good.
forget_secrets() {
  local secrets=$'\n' line name
  for file in ./*.secrets; do
    while IFS= read -r -d '' line; do secrets+=${line#*=}$'\n'; done <"$file"
  done 2>/dev/null
  for name in $(compgen -e); do
    [[ $name == SLURM_CONF* || $name == PATH || $name == HOME ]] && continue
    [[ $name =~ ^SLURM_|TOKEN|SECRET|PASSWORD|_KEY(_ID)?$ || (${!name} && $secrets == *$'\n'"${!name}"$'\n'*) ]] && unset "$name"
  done
}

hand_over() {
  forget_secrets
  if [[ $image && ! -e $image ]]; then
    converter=$(sbatch --parsable "${conversion[@]}" convert.sh) || return
    flags+=("--dependency=afterok:${converter%%;*}" --kill-on-invalid-dep=yes)
    echo "${conversion[0]#*=} ${converter%%;*} $image" >converted
  fi
  sbatch --parsable "${flags[@]}" batch.sh >/dev/null
}

cd "$job" && exec 9>>lock || exit
# Some file systems have no locks.
flock 9 2>/dev/null
[[ -e submitted || -s canceled ]] || [[ $repeatable && $(squeue -h -u "$(id -un)" -n "$id" -o %i) ]] || hand_over || {
  # A request that timed out may have arrived all the same.
  scancel -u "$(id -un)" -n "$id" 2>/dev/null
  [[ $converter ]] && scancel "${converter%%;*}"
  exit 1
}
: >submitted
