"""Encoders and tokenisers outside a project folder, where there is no configuration to build them from."""

from accentlab import shipped
from accentlab.encoders.encoder import Encoder
from accentlab.encoders.pinning import pin
from accentlab.errors import InputError
from accentlab.phones.head import load_head
from accentlab.phones.recogniser import PhonePosteriors, PhoneTokens


def encoder(name: str = shipped.ENCODER, layers: list[int] = shipped.FRAME_LAYERS, weights: str = "") -> Encoder:
    """The encoder at this machine's quickest precision. `weights` is their hash, where only one set will do."""
    found = Encoder(**pin(name, frame_layers=layers, weights=weights))
    if found.frame_layers != list(layers):
        raise InputError(f"{name} has layers 0 to {found.source().depth()}, and not all of {layers}. Choose others.")
    return found


def tokeniser(name: str) -> PhoneTokens:
    """A shipped tokeniser by its language, or any other by its file."""
    head = load_head(f"shipped:{name}.tokeniser" if name in shipped.TOKENISERS else name)
    fitting = encoder(head.encoder, head.layers, head.encoder_weights) if head.encoder else None
    return PhoneTokens(PhonePosteriors(head, fitting))
