apiVersion: schedlint/v1
kind: Inventory
pools:
  - {name: general, count: 3, labels: {disktype: ssd}}
