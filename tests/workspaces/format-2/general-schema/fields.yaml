fields:
  rival: name
