export const REPORT_STYLE = `
:root { --ink: #1f2725; --muted: #58615d; --rule: #ddd4c2; --link: #0d5a5c; --umber: #7a4e0c; --red: #a3231b }
body { max-width: 76rem; margin: 0 auto; padding: 1.5rem; background: #fffdf9; color: var(--ink);
  font: 1rem/1.5 system-ui, sans-serif }
h1, h2 { font-family: Charter, Cambria, Georgia, serif; font-weight: 400 }
h2 { margin: 2.2rem 0 .6rem }
a { color: var(--link); fill: var(--link); text-decoration: underline }
table { width: 100%; border-collapse: collapse; font-size: .875rem }
th, td { padding: .35rem .8rem .35rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top }
tr:target { background: #f5efe3 }
td p { margin: .2rem 0 0 }
pre { margin: .3rem 0; white-space: pre-wrap; font-size: .8rem }
summary { color: var(--link); cursor: pointer }
.scroll { overflow-x: auto }
.long, figcaption, pre { overflow-wrap: anywhere; unicode-bidi: isolate }
.long { min-width: 12rem }
.tight { white-space: nowrap }
.verdict { padding: .8rem 1rem; border-left: 6px solid; background: #f5efe3 }
.verdict b { display: block; font-size: 1.2rem }
.verdict span { color: var(--ink) }
.clean { color: var(--link) }
.stop { color: var(--red); fill: var(--red) }
.warning, .warnings { color: var(--umber) }
.note, .muted { color: var(--muted); fill: var(--muted) }
.groups { columns: 34rem; column-gap: 1rem }
figure { margin: 0 0 1rem; padding: .6rem .8rem; border: 1px solid var(--rule); break-inside: avoid; overflow-x: auto;
  font-size: .875rem }
.concurrent { color: var(--link) }
.refers { color: var(--umber) }
.weak { color: var(--red) }
marker { fill: currentColor }
.edge { fill: none; stroke: currentColor; stroke-width: 1.5 }
.edge.weak { stroke-dasharray: 4 3 }
`;
