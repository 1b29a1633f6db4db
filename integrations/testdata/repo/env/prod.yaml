nodeSelector:
  disktype: ssd
