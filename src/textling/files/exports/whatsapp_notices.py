"""Tells what a person wrote from what WhatsApp put in its place, or added to it."""

import re

_MARK = "\u200e"
_FILE = r"[^\n<>]{1,200}\.\w{2,5}"
# In plain letters, a word for "media" or "omitted" tells the app's phrase from someone's "<Insert joke here>".
_IS_STOCK = r"[^>]*(?:[^ -~]|(?i:med[iy]|\bom[ie][st]|\bweggela|vedlegg))"
# In any language: "<Media omitted>", "IMG-1.jpg (file attached)" and "<attached: 1.jpg>". A caption may follow.
_MEDIA = re.compile(
    rf"[\u200e\u200f]?(?:<(?=[^>]*[^!-~])(?={_IS_STOCK})[^\W\da-z][^\d<>\n]{{2,60}}>|<[^<>\n:]{{1,30}}: ?{_FILE} ?>"
    rf"|(?:\u200e{_FILE}|[A-Z]{{3}}-\d{{8}}-WA\d+\.\w*) \([^()\n]{{1,40}}\)|{_FILE} \(file attached\)"
    r"|\w+: https://maps\.google\.com/\?q=[-\d.,]+)[ \u200e\u200f]*(?:\n|$)"
)
_DOCUMENT = re.compile(rf"{_FILE}(?: •)? *")
_EDITED = re.compile(
    r"<[^<>\n]{0,40}(?:edit|bearbeitet|modifi|bewerkt|redig|edyt|düzenlen|измен|змін|редаг|تعديل|נערכ|编辑|編輯|編集|수정"
    r"|एडिट|बदलाव|chỉnh sửa|แก้ไข)[^<>\n]{0,30}>$",
    re.IGNORECASE,
)
# Android marks these by their wording alone.
_WORDINGS = """
    null|This message was deleted|You deleted this message|This message was deleted by admin|Waiting for this message
    |Missed voice call|Missed video call|Missed group voice call|Missed group video call|live location shared
    |Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster Sprachanruf|Verpasster Videoanruf
    |Se eliminó este mensaje|Eliminaste este mensaje|Este mensaje fue eliminado|Llamada perdida|Videollamada perdida
    |Ce message a été supprimé|Vous avez supprimé ce message|Appel vocal manqué|Appel vidéo manqué
    |Mensagem apagada|Esta mensagem foi apagada|Você apagou esta mensagem|Chamada de voz perdida
    |Questo messaggio è stato eliminato|Hai eliminato questo messaggio|Dit bericht is verwijderd
    |Je hebt dit bericht verwijderd|U hebt dit bericht verwijderd|Ta wiadomość została usunięta|Usunięto tę wiadomość
    |Bu mesaj silindi|Bu mesajı sildiniz|Pesan ini dihapus|Pesan ini telah dihapus|Anda menghapus pesan ini
    |Данное сообщение удалено|Это сообщение удалено|Вы удалили данное сообщение|Вы удалили это сообщение
    |Це повідомлення видалено|Ви видалили це повідомлення|تم حذف هذه الرسالة|لقد حذفت هذه الرسالة|حذفت هذه الرسالة
    |此消息已删除|此消息已被删除|你删除了此消息|您删除了此消息|此訊息已刪除
    |このメッセージは削除されました|삭제된 메시지입니다
    |यह मैसेज डिलीट कर दिया गया है|आपने यह मैसेज डिलीट कर दिया है|Tin nhắn này đã bị xóa|הודעה זו נמחקה
"""
_STAND_INS = frozenset(phrase.strip().casefold() for phrase in _WORDINGS.split("|"))
_LONGEST_STAND_IN = 120


def written_text(text: str, iphone: bool, with_media: bool) -> str:
    """The words of a message or caption; none for a notice. iPhone puts U+200E before all that it writes itself."""
    text = text.rstrip()
    if text.endswith(">") and (edited := _EDITED.search(text, max(len(text) - _LONGEST_STAND_IN, 0))):
        text = text[: edited.start()].rstrip(" \u200e\u200f")
    if iphone and (with_media or text.startswith(_MARK)):
        text = text.partition(_MARK)[0]
        text = "" if _DOCUMENT.fullmatch(text) and "://" not in text else text
    elif media := _MEDIA.match(text):
        text = text[media.end() :]
        # A document's caption is its name again.
        text = "" if text in media[0] else text
    elif text[:_LONGEST_STAND_IN].strip(".。।\u200e\u200f").casefold() in _STAND_INS or text.startswith("POLL:\n"):
        return ""
    return text.replace("\u2068", "").replace("\u2069", "").strip()
