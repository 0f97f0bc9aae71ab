"""The scorer and a trained model over HTTP, with a page to practise on. Needs the `serve` extra."""
