"""Pretrained encoders for text and pictures. Only running one imports PyTorch."""
