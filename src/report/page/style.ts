/** The page's look. The figures are drawn once, for white paper, so a dark page turns their lightness round. */
export const STYLE = `
:root { color-scheme: light dark; --ink: #1c1d24; --soft: #5b5e6b; --paper: #f7f6f3; --card: #fff; --line: #e2e0da; --accent: #b84a00; --link: #00639b }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e5ec; --soft: #a0a3b1; --paper: #111114; --card: #1a1a1a; --line: #33343b; --accent: #ff9552; --link: #7cc4f2 }
  svg { filter: invert(.9) hue-rotate(180deg) }
}
body { font: 16px/1.55 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 52rem; margin: 0 auto; padding: 2.5rem 1rem; overflow-wrap: break-word }
a { color: var(--link); text-decoration: none } a:hover, summary:hover { text-decoration: underline }
h1 { font-size: 1rem; font-weight: 400; color: var(--soft); margin: 0 } h1 b { color: var(--accent) }
h2 { font-size: 1.05rem; margin: 2rem 0 .5rem } h3 { font-size: 1rem; margin: 0 } h4 { margin-bottom: 0 }
section > h2 { font-size: 1.5rem; margin: 3.5rem 0 1rem; padding-top: 1rem; border-top: 2px solid var(--accent) }
.answer { font-size: 1.1rem; margin: .8rem 0 1.5rem } .answer b { display: block; font: clamp(1.4rem, 4vw, 2rem)/1.25 Georgia, serif; margin-bottom: .5rem }
.findings { list-style: none; padding: 0; margin: 0 0 1.5rem } .findings li { padding: .6rem 0; border-bottom: 1px solid var(--line) }
.findings li:last-child { border: 0 } .findings a { display: block; font-size: .85rem }
.warning { border-left: 3px solid var(--accent); padding-left: .8rem; margin: 1rem 0 }
.card, pre { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: 1rem; margin: 1rem 0 }
figure { margin: .8rem 0 } svg { display: block; margin: auto; max-width: 100%; height: auto }
figcaption, .note, .card p { color: var(--soft); font-size: .9rem } figcaption { margin-top: .5rem }
summary { cursor: pointer; color: var(--link); padding: .2rem 0 } .card summary { font-size: .9rem } details details { margin-left: 1rem }
.scroll, pre { overflow-x: auto } table, pre { font-size: .85rem } table { border-collapse: collapse; margin: .6rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top } .number { text-align: right; white-space: nowrap }
nav a { display: block; padding: .15rem 0 } footer { margin-top: 3rem; padding-top: 1rem; border-top: 1px solid var(--line) }
@media (max-width: 40rem) { .card { margin: 1rem -1rem; border-radius: 0; border-width: 1px 0 } svg { margin: 0 -.8rem; max-width: calc(100% + 1.6rem) } }
@media (min-width: 82rem) { nav { position: fixed; top: .5rem; left: calc(50% - 40rem); width: 12rem; font-size: .9rem } }
`;
