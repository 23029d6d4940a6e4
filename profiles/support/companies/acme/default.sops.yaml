_company: ENC[AES256_GCM,data:F9u1Ng==,iv:3QnoH8QMcFUtoNs0qdOMx0asgYhKfuvmzmljJu+fFjU=,tag:ufjHlzYfhq6cnlPtJ8wJ2g==,type:str]
mcpServers.orders.headers.Authorization: ENC[AES256_GCM,data:j2cv7ViIjjao0FHLMC09OGoi+Mi26upy,iv:pENmzCdwjwPY5jhrhiGZdE4AzjzM6FjgdeZ395YzUHw=,tag:c8k6oYaFfy//DFMMekOYJA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB4dUhrUThlRk9MQVNndFFM
            eTZSZmlwVFQ5aDl0YXF6Y1dqNDdzODNNMFdVCldsMk1hcU5HbUFRRjgvU0JYWkFz
            RVhKUkxVV2FMKzg4S0ZkamlMaWVudlkKLS0tIGJsbWUzTWR0aDlwWXp6NUNoVkNZ
            SjBwZmNhWUtmZDRBSXhSUU9Dc2FjSEkKCL1xABgiehf/BzzxkG313dpPjYbFKohB
            9Ir8PXtDBJWffr2lVGvdZFOLgfy/XlfgTuKqpMV1at3t8INu3gFfBg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-26T09:22:08Z"
    mac: ENC[AES256_GCM,data:Pl1AiANZdDzXx2jeSbzV8/ZoaxY/2lzYxroxV37G/F2KlhyqhbgUrw9GrerVsJojjhyqDXs0j6zNPP0USXowRkHSH/bGG0SGfY9EyqBC9GUzOQOepzsaFCJ12u49dkdHCnNqIS7KGGCSF9bzFr42XjXxHgq9YgViKJPpoiH0GPw=,iv:Yz4E3Edvj71rWOwSGskYrJlJvS2b1m/yS5vGsGZI5Go=,tag:XUvm3GTNaSCRFXyH1JERZg==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
