repo:
  namespace: einkorn
