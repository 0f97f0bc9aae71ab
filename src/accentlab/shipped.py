"""The trained models that come with the package. docs/licences.md lists what each was trained on."""

from pathlib import Path

FOLDER = Path(__file__).parent / "trained"
#: The encoder that every shipped model fits, and the layers whose frames they read.
ENCODER, FRAME_LAYERS = "openai/whisper-small", [6, 9, 12]
#: Its commit on the hub, so that a change there breaks nothing here, and the SHA-256 of its weights.
ENCODER_REVISION = "973afd24965f72e36ca33b3055d56a652f456b4d"
ENCODER_WEIGHTS = "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"
TOKENISERS = ("en", "es", "pt", "pt_BR")


def locate(file: str) -> Path:
    """A path as it is, or for "shipped:NAME" that file of the package."""
    return FOLDER / file.removeprefix("shipped:") if file.startswith("shipped:") else Path(file).expanduser()
