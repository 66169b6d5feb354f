import type { Child } from "hono/jsx";
import { useRequestContext } from "hono/jsx-renderer";
import { Layout, useSite } from "../../web/layout.tsx";
import { staticPath } from "../../web/static-files.ts";

const TABS = {
  "/workroom": "Overview",
  "/workroom/restrictions": "Restrictions",
  "/workroom/audits": "Audits",
  "/workroom/log": "Log",
};

export function WorkroomPage({ title, kind, children }: { title: string; kind?: Child; children?: Child }) {
  const { path } = useRequestContext().req;
  return (
    <Layout title={`${title} – Workroom`} sheet={["records", "workroom"]}>
      <nav class="workroom-nav" aria-label="Workroom">
        <div class="bounded">
          {Object.entries(TABS).map(([href, name]) => (
            <a href={href} aria-current={href === path ? "page" : undefined}>
              {name}
            </a>
          ))}
          <span>
            Signed in as <bdi>{useSite().visitor?.name}</bdi>
          </span>
        </div>
      </nav>
      <section class="bounded" id="workroom">
        {kind && <p class="kind">{kind}</p>}
        <h1>
          <bdi>{title}</bdi>
        </h1>
        <noscript>
          <p class="notice">The workroom needs JavaScript to make changes.</p>
        </noscript>
        <div id="said" role="status" tabindex={-1} data-kept />
        {children}
      </section>
      <script type="module" src={staticPath("workroom.js")} />
    </Layout>
  );
}

/** The page's script fetches this part again for as long as jobs are under way. */
export function Live({ busy, children }: { busy: boolean; children?: Child }) {
  return (
    <div id="live" data-busy={busy ? "" : undefined}>
      {children}
    </div>
  );
}

type Look = "quiet" | "danger";
type FormProps = { to: string; submit?: string; look?: Look; children?: Child };

/** With `submit`, the form ends in a button of that label and `look`. */
export function Form({ to, submit, look, children }: FormProps) {
  return (
    <form class="form" method="post" action={to}>
      {children}
      {submit && <Submit label={submit} look={look} />}
    </form>
  );
}

type SubmitProps = { label: string; look?: Look; name?: string; value?: string };

export function Submit({ label, look, ...field }: SubmitProps) {
  return (
    <button type="submit" class={look} {...field}>
      {label}
    </button>
  );
}

interface FieldProps {
  name: string;
  label: string;
  hint?: string;
  value?: string;
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a choice: labels by value. */
  options?: [value: string, label: string][];
  type?: "date" | "file";
  accept?: string;
  multiple?: boolean;
  required?: boolean;
}

export function Field({ label, hint, value, rows, options, ...rest }: FieldProps) {
  const id = `${rest.name}-field`;
  const common = { ...rest, id, "aria-describedby": hint && `${id}-hint` };
  let control = <input {...common} value={value} dir="auto" />;
  // A browser drops the line break that follows the opening tag.
  if (rows) control = <textarea {...common} rows={rows} dir="auto">{`\n${value ?? ""}`}</textarea>;
  if (options) {
    control = (
      <select {...common}>
        {options.map(([option, text]) => (
          <option value={option} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    );
  }
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {hint && <p id={`${id}-hint`}>{hint}</p>}
      {control}
    </div>
  );
}

type TickProps = { name: string; value?: string; checked?: boolean; required?: boolean; children?: Child };

export function Tick({ children, ...box }: TickProps) {
  return (
    <label class="tick">
      <input type="checkbox" {...box} />
      <span>{children}</span>
    </label>
  );
}

/** The end of a thumbnail's form. */
export function PinControls({ pinned }: { pinned: boolean }) {
  return (
    <>
      <Field
        name="file"
        type="file"
        label="Or an image file"
        hint="PNG, JPEG or WebP."
        accept="image/png,image/jpeg,image/webp"
      />
      <p class="actions">
        <Submit label="Pin thumbnail" />
        {pinned && <Submit label="Unpin" look="quiet" name="unpin" value="yes" />}
      </p>
    </>
  );
}
