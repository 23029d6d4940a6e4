# The one recipient is the public throwaway key in examples/. A real repository names its own keys.
creation_rules:
  - path_regex: ^profiles/.*\.sops\.ya?ml$
    age: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
