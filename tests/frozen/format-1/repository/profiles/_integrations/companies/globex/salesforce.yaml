fields:
  AccessURL: https://globex.example.com
