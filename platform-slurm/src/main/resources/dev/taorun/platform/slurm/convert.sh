# The batch script that converts the job's image, with no GPU. Slurm runs only one at a time for each
# image, and the file appears whole or not at all.

[[ -e $_taorun_image ]] && exit
_taorun_draft=$_taorun_image.$SLURM_JOB_ID.draft
trap 'rm -f "$_taorun_draft"' EXIT

_taorun_convert() {
  _taorun_setup && _taorun_log_in && mkdir -p "${_taorun_image%/*}" || return
  case $_taorun_runtime in
    apptainer) apptainer pull --disable-cache "$_taorun_draft" "$_taorun_source" ;;
    pyxis) enroot import -o "$_taorun_draft" "$_taorun_source" ;;
  esac
}

(_taorun_convert) && mv -f "$_taorun_draft" "$_taorun_image" && exit
_taorun_conclude ImageFailed "$(tail -2 "$_taorun_job/convert.log")"
exit 1
