mailerApiKey: ENC[AES256_GCM,data:78/Uo070kUWGHV7uthcE0gfa,iv:9a3Vbu80jko+LQFcLwXDRkN7DeXEPcucdsXqNgqvtAI=,tag:XcFK27MZFb4OFCIq51w4Aw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBBZ3RYWTdsR0pJNVRjTjQw
            NGk1ZnlsNXlrR3JpcmJLRTZBVEhMZlpWb1FBCmpnbzlPMkM4STBLcyt6bG1XZ290
            Zm5mVG43d2dPNkVOaUV1TWxFdXJmWkkKLS0tIC9NWEsybjltUVIvQWNqWlovcm1n
            QXFtVUJnNEtLWjk1eGFVZXRiSEx5V2MKqPC6R40LLaKvS/liKBheij1wgujLku+g
            xZdtW/ZTJrOLPDeLbmrkhFPXBUwFKAm5mCRqaTIsqnMv9mPiwLUwrA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:05Z"
    mac: ENC[AES256_GCM,data:OUDY/8PGY6F4ZB1Qd8QtvanMYsy2ldA6gnxnz5dl4P+/HArYIO8Ixs7mCEYh1BMVO5JHR6CkbbbviEnnPuUUzIq4PdwtlET/qX9vjCkSxiL+pxNsniZzV06DyGUiDk/wlAeNh6hnmehMegW124hE36iW3D/ePmhhQJZxqjK2jW8=,iv:HEAdS3sTYgka8uGLX0qY3Yt1Hk7CusXvYHElpKmHy3g=,tag:+V2i7jlrFHx7V33R5nlxEA==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
