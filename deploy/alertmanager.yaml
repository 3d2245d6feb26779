# A complete Alertmanager configuration for podtriage's alerts. Give `page` and `ticket` your integrations,
# or copy the child route and the inhibit rule into your own configuration.
route:
  receiver: none
  routes:
    - matchers: ['alertname =~ "Podtriage.+"']
      receiver: ticket
      group_by: [cluster, alertname, namespace, workload_kind, workload]
      # A wait of 45s, a scrape, an evaluation and this stay within 90 seconds.
      group_wait: 10s
      group_interval: 1m
      repeat_interval: 4h
      routes:
        - matchers: ['severity = "info"']
          receiver: none
        # Nodes often fail together, as a zone does.
        - matchers: ['workload_kind = "Node"']
          group_by: [cluster, alertname]
          routes:
            - matchers: ['severity = "critical"']
              receiver: page
        - matchers: ['severity = "critical"']
          receiver: page

inhibit_rules:
  # A shared fault speaks for its victims.
  - source_matchers: ['shared_fault != ""', 'blocked_by = ""']
    target_matchers: ['blocked_by != ""']
    equal: [cluster, alertname, shared_fault]

receivers:
  - name: none
  - name: page
  - name: ticket
