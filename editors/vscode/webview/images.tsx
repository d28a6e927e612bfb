import { useLayoutEffect, useState } from "preact/hooks";
import { type Image, MAX_IMAGE_MB, type Thumbnail } from "../src/chat/messages";
import { CornerButton } from "./controls";
import { post, useHost } from "./host";
import { t } from "./text";

/** Twice the drawn height, for sharp screens. */
const THUMBNAIL_PX = 96;

/** What VS Code's tabs and Explorer carry when they are dragged. */
const URI_LIST = "application/vnd.code.uri-list";

type Props = { images: Thumbnail[]; remove?: (urls: string[]) => void };

export function Thumbnails({ images, remove }: Props) {
  if (images.length === 0) return null;
  return (
    <ul class="thumbnails">
      {images.map(({ name, url }) => (
        <li key={url}>
          <img src={url} alt={name} title={name} />
          {remove && <CornerButton label={t("Remove {0}", name)} onClick={() => remove([url])} />}
        </li>
      ))}
    </ul>
  );
}

/** The images for the next message: pasted, dropped anywhere on the chat, picked or given back. */
export function useImages(fail: (message?: string) => void) {
  const [images, setImages] = useState<Image[]>([]);
  const [reading, setReading] = useState(0);
  const add = (added: Image[]) => setImages((old) => [...old, ...added]);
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
  canvas.height = THUMBNAIL_PX;
  canvas.width = Math.max(1, Math.min((picture.width / picture.height) * THUMBNAIL_PX, 20 * THUMBNAIL_PX));
  const brush = canvas.getContext("2d");
  if (brush) brush.imageSmoothingQuality = "high";
  brush?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  picture.close();
  // Two pictures can have one thumbnail, so the fragment tells them apart.
  return { name, url: `${canvas.toDataURL()}#${crypto.randomUUID()}`, data: await toBase64(file) };
}

function toBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
