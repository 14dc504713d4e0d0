# The built-in fields, and what it would take to reproduce the paper.
extends: paper
fields:
  base_models:
    type: name
    many: true
    description: Pretrained models that the paper builds on or tests
  hardware: {type: name, many: true, description: Processors or devices that it names}
  modality:
    type: choice
    options: [text, image, video, audio, multimodal, other]
    description: The main kind of data
  training_free: {type: flag, description: Whether the abstract says that no training is needed}
