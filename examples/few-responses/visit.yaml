# A fictional visit. No such child exists.
child: {age_months: 24, sex: male, hearing: normal, vision: normal}
context: Fictional example.
events: events.csv
# The child never pointed, so the events alone cannot show that pointing was watched for.
coded: [look, point, smile, chase]
