SPECS = {
    "small": {"repo": "acme/mini", "dim": 128},
    "large": {"repo": "acme/base", "dim": 768},
}
