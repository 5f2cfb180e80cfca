// One page a student. The page is one unbreakable block, and the room for notes gives way to longer text.
#import "style.typ": *
#show: sheet.with(title: data.title, footer: small(data.footer))
#let words = data.words

#let bar(item) = {
  // Reasons point right and are solid; strengths point left and are hollow.
  let length = calc.max(3pt, 110pt * calc.abs(item.share))
  if item.share > 0 { place(dx: 60pt, rect(width: length, height: 8pt, fill: ink)) }
  else { place(dx: 60pt - calc.min(length, 60pt), rect(width: calc.min(length, 60pt), height: 8pt, stroke: 0.7pt + ink)) }
  place(dx: 60pt, dy: -4pt, line(angle: 90deg, length: 16pt, stroke: 0.5pt + muted))
}

#let weighed(items, empty) = if items.len() == 0 { text(fill: muted, empty) } else {
  grid(columns: (1fr, 170pt), column-gutter: 10pt, row-gutter: 1em, ..items.map(item => (item.text, bar(item))).flatten())
}

#let ruled = {
  section(words.notes)
  block(height: 1fr, width: 100%, clip: true, stack(..range(14).map(_ => box(width: 100%, height: 24pt, stroke: (bottom: 0.4pt + rule)))))
}

#for (index, page) in data.pages.enumerate() {
  if index > 0 { pagebreak() }
  block(height: 100%, width: 100%, breakable: false, {
    set text(size: page.text_size * 1pt)
    letterhead(data.school, words.kind)
    block(below: 11pt, bold(size: page.name_size * 1pt, page.name))
    block(text(fill: muted, page.about))
    let high = page.risk == "high"
    block(width: 100%, above: 12pt, below: 0pt, inset: (x: 12pt, y: 10pt), fill: if high { ink } else { wash },
      stroke: 0.7pt + if high { ink } else { rule }, text(fill: if high { white } else { ink }, bold(size: 13pt, page.headline)))
    block(above: 0pt, stroke: 0.7pt + rule, grid(columns: (1fr, 1fr, 1fr), inset: (x: 12pt, y: 10pt),
      ..page.figures.map(((label, value, detail)) => stack(spacing: 6pt, small(label), bold(size: 15pt, value), small(detail)))))
    for note in page.notes { block(above: 7pt, small(note)) }
    section(if high { words.reasons } else { words.watch })
    weighed(page.reasons, words.no_reasons)
    section(words.strengths)
    weighed(page.strengths, words.no_strengths)
    if page.reasons.len() + page.strengths.len() > 0 { block(above: 8pt, width: 100%, align(right, small(words.legend))) }
    section(words.steps)
    grid(columns: (16pt, 1fr), row-gutter: 1em, ..page.steps.map(step => (tick, step)).flatten())
    if page.measures != "" { block(above: 1.1em, small(bold(words.measures + ": ") + page.measures)) }
    if page.support.len() > 0 {
      section(words.support)
      for line in page.support { block(above: 0.8em, text(size: 0.9em, line)) }
    }
    grid(columns: (1fr, 1fr), column-gutter: 18pt, inset: (top: 0.6em),
      { section(words.rests_on); small(page.rests_on); linebreak(); small(page.made_by) }, { section(words.missing); small(page.missing) })
    ruled
  })
}
