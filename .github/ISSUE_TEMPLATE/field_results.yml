name: Results from a real card
description: You have run the field kit. Wrong values are as welcome as good times.
labels: [results]
body:
  - type: markdown
    attributes:
      value: "`docs/performance.md` says how to make and run the kit."
  - type: input
    id: card
    attributes:
      label: Card, driver and system
      placeholder: Radeon RX 6600, Adrenalin 25.10, Windows 11
    validations:
      required: true
  - type: textarea
    id: results
    attributes:
      label: results/results.json
      description: >-
        Drop the file here. It has the names of your system, card and PyTorch, the checks and the
        times.
    validations:
      required: true
  - type: textarea
    id: notes
    attributes:
      label: Anything that could have changed the times
      description: A laptop on its battery, another program on the GPU, an overclock.
  - type: checkboxes
    id: consent
    attributes:
      label: The manual
      options:
        - label: These figures may go into the table in `docs/performance.md`.
