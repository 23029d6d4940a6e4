mailerApiKey: ENC[AES256_GCM,data:D/Z6skLiduMbwZf/5ZCVqLf6,iv:9Mw3F5h9z8rQYCEYMAaEL9Dj1MZvWUMIURZXKBPpkiE=,tag:zw9PXC2sqecX2UekB7HCCg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBDSUJaQjVISjRBNC9KRUp3
            RW9LVzN4WTZEYWRad2p6dFNNTWEzR0lkbmtBCnR1bzE2UjNUY2NmcDB5WitGcm52
            UDQ5T0Vadng3TXNQL21TQjNFVnFoaW8KLS0tIDFxTmI1cXNoTzE1dW5BUmxhRlU1
            TFF0TEZjQmF3WEJ6c0F0amxzenpyZWcK0tGFTpL4VNqENnp6yXqKizOSHubvkkPS
            TSOJGtpojO8hGrNMYqK5+bemRBPC7F2AHFocZuwyVhwx0PW+GoiEgA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:05Z"
    mac: ENC[AES256_GCM,data:j5Rh9qMwht4982YxRkij7nIVxlgHdiMqDJIOuJMCxyR3kI6orBbpSY+9sUQjTPPwpy/wtH9wPibX4bP9GlJgOEBHA7KZQwS7wOW924lo8QI+wuBjGPl29I+uMiuf+Zz601B8ler1ZYiOy8wv47r/3wf+mM3crXS4CGfSvbSiNI8=,iv:gjiYk4B+byPJ/1a3bqVsV5bUVYbqaMT2z+kBO1Mu0F4=,tag:3KQnzrod6AR39hMfUV003w==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
