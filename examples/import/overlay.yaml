description: Made-up machines, rates and sizes for the topology "clicks".
nodes:
  - {id: storm1, slots: 2, capacity: {cpu: 400, memory: 8192}}
  - {id: storm2, slots: 2, capacity: {cpu: 400, memory: 8192}}
  - {id: storm3, slots: 2, capacity: {cpu: 400, memory: 8192}}
topologies:
  - id: clicks
    components:
      - {id: kafka, tupleSize: 1200}
    streams:
      - {from: kafka, to: parse, rate: 5000}
      - {from: sessions, to: store, rate: 200, tupleSize: 2000}
