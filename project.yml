title: "spacy_relsurf: from a knowledge graph to an installable pipeline"
description: >
  Mines the documents, trains on the question log without labels, scores the result and packages
  it as a wheel. Use your own data with `spacy project run all . --vars.data FOLDER`.

vars:
  # A data folder: graph.*, and optionally schema.*, snippets.*, questions.* and synonyms.*
  data: "assets/starter"
  # Labelled questions in that folder. Only the evaluation reads them.
  gold: "test.jsonl"
  method: "joint"
  lang: "en"
  name: "relsurf"
  version: "0.1.0"
  # For the wikidata workflow: your email address or web page, and how many films to pull.
  contact: ""
  films: 50000
  # For the benchmarks workflow: the public sets as published, and as converted. See docs/rebuilding.md.
  raw: "corpus/raw"
  sets: "corpus/sets"

directories: ["assets", "configs", "training", "metrics", "packages"]

assets:
  - dest: "${vars.data}"
    description: "The graph, documents and question log."

workflows:
  all:
    - mine
    - embed
    - train
    - evaluate
    - package
  wikidata:
    - collect-films
    - train-films
  benchmarks:
    - fetch-sets
    - convert-sets
    - benchmark-tables
    - benchmark-graphs

commands:
  - name: mine
    help: "Find the sentences where linked entities meet, and parse them."
    script:
      - "python -m spacy_relsurf mine '${vars.data}' --no-embed --lang ${vars.lang} --cache training/cache"
    deps:
      - "${vars.data}"
    outputs:
      - "training/cache/parses"

  - name: embed
    help: "Train dependency-based entity embeddings, and show the words that they give."
    script:
      - "python -m spacy_relsurf mine '${vars.data}' --lang ${vars.lang} --cache training/cache"
    deps:
      - "${vars.data}"
    outputs:
      - "training/cache/embeddings"

  - name: train
    help: "Index the names, bootstrap on the question log and save the pipeline."
    script:
      - "python -m spacy_relsurf train '${vars.data}' --method ${vars.method} --mined-words --lang ${vars.lang} --cache training/cache --output training/model"
    deps:
      - "${vars.data}"
    outputs:
      - "training/model"

  - name: evaluate
    help: "Score the pipeline on labelled questions."
    script:
      - "python -m spacy_relsurf evaluate training/model '${vars.data}/${vars.gold}' --output metrics/scores.json"
    deps:
      - "training/model"
      - "${vars.data}/${vars.gold}"
    outputs:
      - "metrics/scores.json"

  - name: package
    help: "Build a wheel of the pipeline."
    script:
      - "python -m spacy package training/model packages --name ${vars.name} --version ${vars.version} --build wheel --force"
    deps:
      - "training/model"
    outputs:
      - "packages/${vars.lang}_${vars.name}-${vars.version}/dist"

  - name: collect-films
    help: "Pull films from Wikidata and their text from Wikipedia. Needs --vars.contact."
    script:
      - "python -m spacy_relsurf collect training/films --contact '${vars.contact}' --endpoint https://query.wikidata.org/sparql --query assets/wikidata/films.rq --facts assets/wikidata/film-facts.rq --limit ${vars.films} --wiki https://en.wikipedia.org/w/api.php"
    deps:
      - "assets/wikidata"
    outputs:
      - "training/films/graph.nt.gz"
      - "training/films/snippets.jsonl.gz"

  - name: train-films
    help: "Train a full-size film pipeline on what was collected."
    script:
      - "python -m spacy_relsurf train training/films --method ${vars.method} --cache training/cache --output training/films-model"
    deps:
      - "training/films"
    outputs:
      - "training/films-model"

  - name: fetch-sets
    help: "Download the public benchmark sets that the raw folder lacks."
    script:
      - "python -m benchmarks.rebuild fetch '${vars.raw}'"

  - name: convert-sets
    help: "Convert the sets in the raw folder to the files that the benchmarks read."
    script:
      - "python -m benchmarks.rebuild convert '${vars.raw}' '${vars.sets}'"

  - name: benchmark-tables
    help: "Score answers on tables and databases that the planner never saw."
    script:
      - "python -m benchmarks.tables '${vars.sets}'"

  - name: benchmark-graphs
    help: "Score relations and answers on the graphs."
    script:
      - "python -m benchmarks.accuracy '${vars.sets}'"
