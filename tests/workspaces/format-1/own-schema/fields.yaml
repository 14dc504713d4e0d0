fields:
  system: {type: name, description: The proposed system}
  title: text
  open: flag
  gains:
    many: true
    fields: {amount: figure, where: name}
