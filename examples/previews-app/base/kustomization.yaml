# The stable app. Nothing here knows of previews.
resources: [web.yaml]
