// A petition's PDF. `contents.py` and `building.py` supply the data.
#let data = json("contents.json")
#let grey = luma(90)
#let rule = 0.5pt + luma(190)
#let small(body) = text(9pt, fill: grey, body)

#set document(title: data.title, author: data.office)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 11pt, lang: data.language, hyphenate: false, ligatures: false)
#set par(leading: 0.7em, spacing: 1.1em)
#show heading.where(level: 1): set text(17pt)
#show heading.where(level: 2): set text(12.5pt)
#show heading: set block(above: 1.7em, below: 0.9em)
// An empty box is a place to break a line, which a long address or a run of • would otherwise lack.
#show regex("\S{40,}"): run => run.text.clusters().chunks(4).map(array.join).join(box())

#let stamp = if data.stamp != "" {
  box(stroke: 0.8pt, inset: (x: 5pt, y: 3pt), text(9pt, weight: "bold", tracking: 0.08em, upper(data.stamp)))
}
#let header(body) = grid(columns: (1fr, auto), align: horizon, small(body), stamp)
#set page(
  paper: "a4",
  margin: (x: 2.5cm, top: 2.6cm, bottom: 2.4cm),
  header: header[#data.office · #data.unit],
  footer: context small[#data.title #h(1fr) #counter(page).display("1 / 1", both: true)],
)

#let paragraphs(words) = for each in words.split(regex("\n\s*\n")) { par(each.trim()) }
#let facts(rows) = grid(
  columns: (4.4cm, 1fr),
  column-gutter: 0.8em,
  row-gutter: 0.85em,
  ..rows.map(((label, value)) => (text(fill: grey, label), value)).flatten(),
)
#let listing(columns, rows) = {
  set text(10pt)
  table(
    columns: columns,
    inset: (left: 0pt, right: 8pt, y: 6pt),
    stroke: (x, y) => (top: if y > 0 { rule }),
    ..rows.flatten(),
  )
}

#if data.letter != none {
  let letter = data.letter
  page(header: header[], {
    align(center)[#text(15pt, weight: "bold", data.office) \ #text(fill: grey, data.unit)]
    line(length: 100%, stroke: rule)
    v(1em)
    align(right, letter.date)
    v(1.5em)
    if letter.to != () { par((strong(letter.to.first()), ..letter.to.slice(1)).join(linebreak())) }
    v(1.5em)
    par(strong(letter.subject))
    v(1.5em)
    { set par(justify: true); paragraphs(letter.text) }
    block(breakable: false, above: 2em, width: 100%, {
      letter.closing
      v(3em)
      align(center, (strong(letter.signature.first()), ..letter.signature.slice(1)).join(linebreak()))
    })
  })
}

#heading(data.title)
#facts(data.facts)

#for (index, each) in data.texts.enumerate() {
  heading(level: 2, each.title)
  let remark = if index == 0 { data.covering } else { each.remark }
  if remark != "" { block(sticky: true, small(remark)) }
  paragraphs(each.text)
}
#par(small(data.words.plain))
#pdf.attach("relato.txt", mime-type: "text/plain", relationship: "alternative")

#if data.decision != () {
  heading(level: 2, data.words.decision)
  facts(data.decision)
}

#if data.history != () {
  heading(level: 2, data.words.history)
  listing((auto, 1fr, 3.8cm), data.history.map(event => (
    text(fill: grey, event.when),
    [#event.what #if event.note != "" { block(above: 0.7em, emph(event.note)) }],
    event.who,
  )))
}

#let anchor(file) = label("file-" + str(file.number))
#if data.attachments != () {
  heading(level: 2, data.words.attachments)
  listing((auto, 1fr, 1fr), data.attachments.map(file => (
    text(fill: grey, str(file.number)),
    file.name,
    if file.pages == () { file.status } else {
      context link(anchor(file))[#file.status #counter(page).at(anchor(file)).first()]
    },
  )))
}

#for file in data.attachments {
  if file.embedded != "" { pdf.attach(file.embedded_as, read(file.embedded, encoding: none)) }
  for (index, each) in file.pages.enumerate() {
    let caption = [#file.number. #file.name (#(index + 1)/#file.pages.len())]
    page(flipped: each.width > each.height, margin: (x: 1.2cm, y: 1.8cm), header: header(caption), {
      if index == 0 { place(hide[#heading(level: 2, file.name)#anchor(file)]) }
      place(text(3pt, fill: white.transparentize(100%), each.text))
      layout(space => {
        // A small picture is not enlarged past 96 dpi.
        let unit = calc.min(space.width / each.width, space.height / each.height, 0.75pt)
        let picture = image(each.file, width: each.width * unit, height: each.height * unit, alt: file.name)
        place(top + center, box(stroke: rule, picture))
      })
    })
  }
}
