"""From sheets to objects: `inference` settles ids, joins and parsers once, for `application`."""
