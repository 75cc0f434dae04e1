# A fictional visit under the short protocol. No such child exists.
child: {age_months: 19, sex: male, hearing: normal, vision: normal}
context: Fictional example.
protocol: table
events: events.csv
