"""The images of the skill bank."""


def resolve_container_image(image: str) -> str:
    """Returns a value for ``create_job(image=...)``.

    A key such as ``tao_toolkit.pyt`` is returned as it is. The submit looks it up in the skill bank that
    ``TAO_SKILL_BANK_PATH`` names.
    """
    return image
