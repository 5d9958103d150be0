"""Tiny models with seeded random weights, of the sorts that pool in a way of their own."""

import pytest

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
SIZES |= {"num_attention_heads": 2}
VISION = {"image_size": 32, "patch_size": 8, **SIZES}
SQUARE = {"height": 32, "width": 32}


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folders of a CLIP, a SigLIP and a ViT classifier."""
    import torch
    import transformers as t

    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = [*letters, *(f"{c}</w>" for c in letters), "<|startoftext|>", "<|endoftext|>"]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = t.CLIPTokenizer(vocabulary, [], model_max_length=40)
    text = {"vocab_size": 54, "max_position_embeddings": 40, **SIZES}
    text |= {"bos_token_id": 52, "eos_token_id": 53, "pad_token_id": 53}
    towers = {"text_config": text, "vision_config": VISION}
    torch.manual_seed(0)
    models = {
        "clip": (
            t.CLIPModel(t.CLIPConfig(projection_dim=8, **towers)),
            t.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=SQUARE),
            tokenizer,
        ),
        "siglip": (
            t.SiglipModel(t.SiglipConfig(**towers)),
            t.SiglipImageProcessorPil(size=SQUARE),
            tokenizer,
        ),
        "vit": (
            t.ViTForImageClassification(t.ViTConfig(**VISION)),
            t.ViTImageProcessorPil(size=SQUARE),
        ),
    }
    folder = tmp_path_factory.mktemp("tiny")
    for name, members in models.items():
        for member in members:
            member.save_pretrained(folder / name)
    return folder
