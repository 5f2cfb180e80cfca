#import "style.typ": *
#show: sheet.with(title: data.title)
#letterhead(data.school, data.date)
#bold(size: 20pt, data.title)
#block(width: 100%, inset: 24pt, stroke: 1pt + ink, above: 18pt, below: 18pt,
  align(center, text(features: ("ss02",), tracking: 1pt, bold(size: 19pt, data.key))))
#for paragraph in data.paragraphs { par(paragraph) }
