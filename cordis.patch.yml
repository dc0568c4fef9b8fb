- insert:
    - id: context-keeper
      name: dsh-context-keeper
