"""Retrievers offer concepts for a mention's words; `linking.menu` makes one menu of their lines."""
