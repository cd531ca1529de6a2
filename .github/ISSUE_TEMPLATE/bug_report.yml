name: Bug report
description: Something fails, gives wrong numbers, or is slower than it should be.
labels: [bug]
body:
  - type: markdown
    attributes:
      value: Search `docs/troubleshooting.md` for the text of your error first.
  - type: textarea
    id: problem
    attributes:
      label: What happened?
      description: >-
        Include the whole error, and every line that starts with `tensorflow-directml:`.
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: Output of `tensorflow-directml doctor`
      description: >-
        Run it in the same environment as your program. It leaves out user names and home folders.
        If the command is not found, run `python -m tensorflow_directml doctor`.
      render: text
    validations:
      required: true
  - type: textarea
    id: program
    attributes:
      label: A short program that shows it
      render: python
  - type: dropdown
    id: cpu
    attributes:
      label: Does it also happen on the CPU, with `DML_VISIBLE_DEVICES=-1`?
      options: ["Not tried", "No", "Yes"]
  - type: textarea
    id: selftest
    attributes:
      label: The file from `tensorflow-directml selftest --output selftest.json`
      description: >-
        Drop it here. It has your card, driver, checks and times. For a lost device, also run your
        program once with `TF_DIRECTML_DEBUG=1`, and include that error above.
