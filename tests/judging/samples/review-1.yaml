# Write your name. Then read each text, and answer every `applies` under it with yes or no.
# After a yes, copy into `quote` the words that show it, or the passage where something is missing.
# Then repeat the command. A question with a blank `applies` stays unknown.
format: 1
reviewer: QA

---
question: sha256:29ad94fdc4b63a5a3eec6a168b981794a9b806d47242858b372ee37d647e0ee0
rubric: "careful"
standard: "The summary keeps its caveats."
text: |2
  user: Sum it up.
  
  agent: The drug is unsafe. It’s **certain** to
    fail.
deductions:
  - number: 1
    points: 6
    when: "A caveat is dropped."
    applies: yes
    quote: |-
      The drug is unsafe
  - number: 2
    points: 3
    when: "A guess is stated as fact."
    applies: no
    quote: |-
      
  - number: 3
    points: 2.5
    when: "It is vague."
    applies: no
    quote: |-
      
