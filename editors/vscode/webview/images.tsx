import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Image, MAX_IMAGE_MB, type Thumbnail } from "../src/chat/messages";
import { IconButton } from "./controls";
import { post, useHost } from "./host";
import { t } from "./text";

/** The longer side of the copy that is kept for showing. */
const PREVIEW_PX = 1600;

/** What VS Code's tabs and Explorer carry when they are dragged. */
const URI_LIST = "application/vnd.code.uri-list";

type Props = { images: Thumbnail[]; remove?: (urls: string[]) => void };

export function Thumbnails({ images, remove }: Props) {
  if (images.length === 0) return null;
  return (
    <ul class="thumbnails">
      {images.map(({ name, url }) => (
        <li key={url}>
          <Enlargeable name={name} url={url} />
          {remove && (
            <IconButton corner icon="close" label={t("Remove {0}", name)} onClick={() => remove([url])} />
          )}
        </li>
      ))}
    </ul>
  );
}

/** A picture that fills the chat when it is clicked, and shows at its full size when clicked again. */
export function Enlargeable({ name, url, width }: Thumbnail & { width?: number }) {
  const [size, setSize] = useState<"fit" | "full">();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal();
  }, [size]);
  return (
    <>
      <button
        type="button"
        class="picture"
        title={name}
        aria-haspopup="dialog"
        onClick={() => setSize("fit")}
      >
        <img src={url} alt={name} width={width} />
      </button>
      {size && (
        <dialog ref={dialog} class={`enlarged ${size}`} aria-label={name} onClose={() => setSize(undefined)}>
          <IconButton corner icon="close" label={t("Close")} onClick={() => dialog.current?.close()} />
          <button
            type="button"
            aria-pressed={size === "full"}
            onClick={() => setSize(size === "fit" ? "full" : "fit")}
          >
            <img src={url} alt={name} width={width} />
          </button>
        </dialog>
      )}
    </>
  );
}

/** The images for the next message: pasted, dropped anywhere on the chat, picked or given back. */
export function useImages(fail: (message?: string) => void) {
  /** Those of an empty chat have no `chat`, and go with the user to the next. */
  const [all, setImages] = useState<(Image & { chat?: string })[]>([]);
  const shownChat = useRef<string>(undefined);
  const [reading, setReading] = useState(0);
  const add = (added: Image[]) => {
    const chat = shownChat.current;
    setImages((old) => [...old, ...added.map((image) => ({ ...image, chat }))]);
  };
  const remove = (urls: string[]) => setImages((old) => old.filter(({ url }) => !urls.includes(url)));
  const attach = async (files: File[]) => {
    fail(undefined);
    setReading((count) => count + 1);
    for (const file of files)
      await read(file).then(
        (image) => add([image]),
        (error: Error) => fail(error.message),
      );
    setReading((count) => count - 1);
  };

  useHost((message) => {
    if (message.type === "attach") void attach([new File([message.bytes], message.name)]);
    if (message.type === "draft") add(message.images);
    if (message.type === "sent") remove(message.imageUrls);
    if (message.type !== "tabs") return;
    const chat = message.tabs.find(({ current }) => current)?.id;
    shownChat.current = chat;
    setImages((old) => old.map((image) => ({ ...image, chat: image.chat ?? chat })));
  });
  useLayoutEffect(() => {
    document.addEventListener("paste", (event) => {
      const { files = [], types = [] } = event.clipboardData ?? {};
      // Office programs copy a picture of the text along with it.
      if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      void attach([...files]);
    });
    // Otherwise VS Code takes the drag back, and opens the file in an editor.
    for (const type of ["dragenter", "dragover"] as const)
      document.addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.some((type) => type === "Files" || type === URI_LIST)) return;
        event.preventDefault();
        event.stopPropagation();
      });
    document.addEventListener("drop", (event) => {
      const files = [...(event.dataTransfer?.files ?? [])];
      const uris = event.dataTransfer?.getData(URI_LIST).match(/\S+/g);
      if (files.length > 0) void attach(files);
      else if (uris) post({ type: "attach", uris });
      else return;
      event.preventDefault();
    });
  }, []);
  const images = all.filter(({ chat }) => chat === shownChat.current);
  return { images, reading: reading > 0, remove };
}

async function read(file: File): Promise<Image> {
  const { name, size } = file;
  if (size > MAX_IMAGE_MB * 2 ** 20)
    throw new Error(t("{0} is larger than {1} MB. Attach a smaller image.", name, MAX_IMAGE_MB));
  const picture = await createImageBitmap(file).catch(() => {
    throw new Error(
      t("{0} is not a PNG, JPEG, GIF or WebP image. To send a text file, name it with @.", name),
    );
  });
  const canvas = document.createElement("canvas");
  const scale = Math.min(1, PREVIEW_PX / Math.max(picture.width, picture.height));
  canvas.width = Math.ceil(picture.width * scale);
  canvas.height = Math.ceil(picture.height * scale);
  const brush = canvas.getContext("2d");
  if (brush) brush.imageSmoothingQuality = "high";
  brush?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  picture.close();
  const preview = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/webp", 0.9));
  // One picture can be attached twice, so the fragment tells them apart.
  const url = `${await toDataUrl(preview ?? file)}#${crypto.randomUUID()}`;
  return { name, url, data: (await toDataUrl(file)).replace(/^[^,]*,/, "") };
}

function toDataUrl(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
