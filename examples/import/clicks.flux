# A made-up topology: it parses click events, groups them into sessions and stores these.
name: clicks

config:
  topology.workers: ${workers}
  topology.worker.childopts: "-Xmx1g"

spouts:
  - id: kafka
    className: com.example.clicks.KafkaSpout
    constructorArgs: ["${kafka.brokers}"]
    parallelism: ${partitions}

bolts:
  - id: parse
    className: com.example.clicks.ParseBolt
    parallelism: 4
    cpuLoad: 40
  - id: sessions
    className: com.example.clicks.SessionBolt
    parallelism: 4
    numTasks: 8
    cpuLoad: 60
  - id: store
    className: com.example.clicks.StoreBolt
    parallelism: 2

streams:
  - from: kafka
    to: parse
    grouping: {type: SHUFFLE}
  - from: parse
    to: sessions
    grouping: {type: FIELDS, args: [user]}
  - from: sessions
    to: store
    grouping: {type: SHUFFLE}
