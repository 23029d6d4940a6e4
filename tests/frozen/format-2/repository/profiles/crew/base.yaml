default: true
params:
  model: small
  tasks:
    research: Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts. Find the facts.
    write: Write them down.
    edit: Make it shorter.
  tools: [{name: search, depth: 1}, mail, calendar, files, maps, clock]
files: {answer: /prompts/answer.json}
overlays:
  later:
    starts: 2100-01-01
    params: {limits: {weekly: 7, daily: 1}}
    append: {tools: [{name: sql, access: read}]}
