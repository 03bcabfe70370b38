# FOLDER...: prints the state of these jobs, as pairs of a name and a text that each end with a NUL.
# It starts no process, so that a list of a thousand jobs is quick. common.sh describes the files.

show() {
  text=
  IFS= read -r -d '' text <"$folder/$2"
  printf '%s\0%s\0' "$1" "$text"
}

for folder; do
  [[ -e $folder/submitted ]] || continue
  printf 'job\0%s\0' "${folder##*/}"
  # The outcome comes first, so that whatever led to it is in the files that follow.
  for file in outcome job.properties run; do show "$file" "$file"; done
  run=run-${text%% *}
  show loss "$run/loss"
  for ((rank = 0; ; rank++)); do
    [[ -e $folder/$run/$rank.state ]] || break
    show rank "$run/$rank.state"
  done
  # A rank that a cancel has ended must never look like a failure.
  show canceled canceled
  read -r _ _ image <"$folder/converted" && [[ ! -e $image ]] && show converting converted
done 2>/dev/null
exit 0
