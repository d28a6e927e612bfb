base: lua51
globals:
  vim:
    any: true
  # Selene's own description requires the message.
  assert:
    args:
      - type: any
      - type: any
        required: false
