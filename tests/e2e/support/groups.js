// The requests about groups that node-metaverse has no command for.
import { bytes, uuid } from './estate.js';
import { nmv, text } from './viewer.js';

export const NONE = nmv.UUID.zero();

export const termsOf = (changes = {}) => ({
  Charter: bytes('All welcome.'),
  ShowInList: true,
  InsigniaID: NONE,
  MembershipFee: 0,
  OpenEnrollment: true,
  AllowPublish: false,
  MaturePublish: false,
  ...changes,
});

// Resolves to the group's id, or rejects with the server's words.
export async function createGroup(viewer, name, changes) {
  const GroupData = { Name: bytes(name), ...termsOf(changes) };
  const { ReplyData } = await viewer.ask('CreateGroupRequest', { GroupData }, 'CreateGroupReply');
  if (!ReplyData.Success) throw new Error(text(ReplyData.Message));
  return ReplyData.GroupID;
}

const askAbout = async (viewer, GroupID, request, reply) =>
  (await viewer.ask(request, { GroupData: { GroupID } }, reply)).GroupData;

export const joinGroup = async (viewer, id) =>
  (await askAbout(viewer, id, 'JoinGroupRequest', 'JoinGroupReply')).Success;

export const leaveGroup = async (viewer, id) =>
  (await askAbout(viewer, id, 'LeaveGroupRequest', 'LeaveGroupReply')).Success;

export const setRole = (viewer, GroupID, member, RoleID, hasIt = true) =>
  viewer.send('GroupRoleChanges', {
    AgentData: { GroupID },
    RoleChange: [{ RoleID, MemberID: uuid(member.id), Change: hasIt ? 0 : 1 }],
  });
